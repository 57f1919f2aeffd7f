"""How pages are learned, read, checked and repaired. It has no mailbox, database or CDP.

All that it asks of a browser goes through the protocol in `page`. The code that runs inside pages
is in `js/`, in folders named like the packages here.
"""
