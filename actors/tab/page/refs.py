"""Which document each ref belongs to. A number is never used twice in a tab."""

from tabwright.actors.tab.page.frames import Frame, Frames
from tabwright.actors.tab.page.refusals import refusal


class Refs:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._issued: list[tuple[range, Frame]] = []
        self.next = 1

    def issued(self, frame: Frame, end: int) -> None:
        self._issued = [entry for entry in self._issued if self._frames.is_current(entry[1])]
        if end > self.next:
            self._issued.append((range(self.next, end), frame))
            self.next = end

    def frame_of(self, ref: int) -> Frame:
        if not 0 < ref < self.next:
            raise refusal("unknown_ref", f"No snapshot of this tab has had a ref {ref}.")
        for refs, frame in self._issued:
            if ref in refs and self._frames.is_current(frame):
                return frame
        raise refusal("stale_ref", f"Ref {ref} belongs to a page that has been left.")
