# The hooks run the tools in .venv, whose versions constraints.txt pins. CONTRIBUTING.md says how to
# install them.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types_or: [python, markdown]
        require_serial: true
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^(api|actors|cdp|core|extraction|members|messages)/.*\.py$
        pass_filenames: false
      - id: import-rules
        name: import rules
        entry: .venv/bin/lint-imports
        language: system
        files: ^(api|actors|cdp|core|extraction|messages)/.*\.py$|^pyproject\.toml$
        pass_filenames: false
      - id: javascript
        name: tsc and prettier
        entry: .ci/check-js
        language: system
        files: ^(extraction/js|actors/tab/js|api/viewer/page)/
        pass_filenames: false
