"""The streamer: a process that sends one page as video, and gives it the viewer's input.

It knows a CDP URL, and nothing of tabs, members or the daemon.
"""
