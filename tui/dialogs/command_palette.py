"""The command palette."""

from textual import events, on
from textual.command import CommandPalette
from textual.message import Message
from textual.widgets import Input, OptionList


class SingleUseCommandPalette(CommandPalette):
    """A palette that runs at most one command.

    Textual's palette handles queued input after closing, which runs the command again and pops another screen.
    """

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    @on(events.Click)
    def discard_late_input(self, message: Message) -> None:
        if not self.is_active:
            message.prevent_default().stop()
