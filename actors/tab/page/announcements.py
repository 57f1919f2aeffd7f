"""Dialogs, popups and downloads, kept until a reply has announced them."""

from typing import Any

from tabwright.messages.tab_commands import Reply

TEXT_LIMIT = 2000


class Announcements:
    def __init__(self) -> None:
        self.dialog: Reply | None = None
        self.popup: Reply | None = None
        self.download: Reply | None = None
        self.expects_popup = False
        self.drag: dict[str, Any] | None = None
        """What the page has put into the browser's own drag and drop."""
        self.file_chooser: dict[str, Any] | None = None

    def see(self, method: str, event: dict[str, Any]) -> None:
        match method:
            case "Page.javascriptDialogOpening":
                self.dialog = {"type": event["type"], "message": event["message"][:TEXT_LIMIT]}
                if event["type"] == "prompt":
                    self.dialog["defaultPrompt"] = event.get("defaultPrompt", "")[:TEXT_LIMIT]
            case "Page.javascriptDialogClosed":
                self.dialog = None
            case "Page.windowOpen":
                self.expects_popup = True
                self.popup = {"tab": None, **(self.popup or {}), "url": event["url"][:TEXT_LIMIT]}
            # This event is deprecated. Its successor, in the Browser domain, is only sent to a
            # client that has taken over where the user's downloads go.
            case "Page.downloadWillBegin":
                self.download = {
                    "url": event["url"][:TEXT_LIMIT],
                    "filename": event["suggestedFilename"],
                }
            case "Input.dragIntercepted":
                self.drag = event["data"]
            case "Page.fileChooserOpened":
                self.file_chooser = event

    def opened(self, tab: str, url: str) -> None:
        self.popup = {"url": url, **(self.popup or {}), "tab": tab}

    def announce(self) -> Reply:
        """A popup or a download is announced once."""
        news = {"popup": self.popup, "download": self.download}
        self.popup, self.download, self.expects_popup = None, None, False
        return {name: detail for name, detail in news.items() if detail}
