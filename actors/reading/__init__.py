"""From a page to checked records: what the runner, explorer and distiller have in common.

`js/read.js` reports what each rule says (`sheet`). The rules then vote (`voting`), and the page
as a whole is judged (`judging`, `walls`).
"""
