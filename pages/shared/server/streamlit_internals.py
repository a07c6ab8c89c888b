"""All that the app takes from Streamlit without a promise. Look here when a new version breaks it.

The style sheet and `assets/history.js` also know some of its elements and its use of the history.
"""

from collections.abc import Iterable

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_connected(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)


def close_session(session: str) -> None:
    """Only on the server's event loop."""
    runtime.get_instance().close_session(session)


def release_uploads(files: Iterable[UploadedFile]) -> None:
    """Streamlit would keep each file that was ever uploaded until its session ends."""
    if context := get_script_run_ctx():
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
