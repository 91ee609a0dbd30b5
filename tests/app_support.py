"""Test doubles for controllers, and a driver for the app that is built on Textual's pilot."""

import asyncio
import copy
import time
from contextlib import asynccontextmanager, nullcontext
from pathlib import Path

from textual import events
from textual.widgets import Input

from glyphtron.core.runs.run import list_runs
from glyphtron.tui.app import GlyphtronApp
from glyphtron.tui.preferences import Preferences
from glyphtron.tui.theme import Theme
from support import TIMEOUT_SECONDS


class FakeServices:
    """A ControllerServices that records its calls. Errors propagate, so that tests can use pytest.raises."""

    def __init__(self, preferences=None):
        self.preferences = preferences or Preferences()
        self.notifications, self.errors, self.copied_texts = [], [], []
        self.open_requests, self.training_requests = [], []
        self.show_notification = self.notifications.append
        self.show_error = self.errors.append
        self.request_training = self.training_requests.append
        self.report_errors = nullcontext

    def update_preferences(self, **changes):
        self.preferences = copy.replace(self.preferences, **changes)

    def copy_text(self, text, description):
        self.copied_texts.append(text)

    def request_open(self, path, screen_name=""):
        self.open_requests.append((path, screen_name))


class InlineTaskRunner:
    """A TaskRunner that runs each task immediately. Without `on_error`, exceptions propagate."""

    def __init__(self, on_error=None):
        self.on_error = on_error

    def submit_task(self, task, on_result):
        try:
            on_result(task())
        except Exception as error:
            if self.on_error is None:
                raise
            self.on_error(error)

    def cancel_task(self):
        pass


class AppDriver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def segments(self):
        return [segment for strip in self.app.screen._compositor.render_strips() for segment in strip]

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def wait_until(self, condition):
        """Wait until `condition`, a predicate or text on the screen, holds. The timeout only guards against a hang."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (condition in self.text if isinstance(condition, str) else condition()):
            assert not self.app.unexpected_errors
            assert time.monotonic() < deadline, f"timed out waiting for {condition!r} on:\n{self.text}"
            await asyncio.sleep(0.02)

    async def press_keys(self, *keys, then=None):
        for key in keys:
            if len(key) == 1 and key.isalnum():
                self.app.post_message(events.Key(key, key))  # unlike simulate_key, this sets the event's character
            else:
                self.app.simulate_key(key)
            await self.pilot.pause(0)
        if then:
            await self.wait_until(then)

    async def submit_text(self, text, then=None):
        await self.wait_until(lambda: isinstance(self.app.focused, Input))
        self.app.focused.value = str(text)
        await self.pilot.pause(0)
        await self.press_keys("enter", then=then)

    async def set_option(self, label, value, then=None):
        form = self.app.screen.form
        form.cursor = [option.label for option in form.options].index(label)
        form.action_activate_row()
        await self.submit_text(value, then)


@asynccontextmanager
async def run_app(file=None, size=(80, 24), theme=None):
    app = GlyphtronApp(theme or Theme(), file and Path(file))
    async with app.run_test(size=size, notifications=True) as pilot:
        await pilot.pause(0)
        try:
            yield AppDriver(pilot)
        finally:
            stop_runs()
    assert not app.unexpected_errors


def stop_runs():
    for run in list_runs():
        run.update_control(stop=True)
