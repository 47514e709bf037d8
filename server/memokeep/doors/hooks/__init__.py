"""The clients' hooks. Import nothing here, since every hook's start would pay for it.

`main` is the hook's process. It hands the event to the worker or to `dispatch`, which parses it
into an `Event` and calls the handler in `prompt`, `conversation`, `journal` or `tool_call`.
"""
