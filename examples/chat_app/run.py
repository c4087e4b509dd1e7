"""Run the chat app with a memwarden of its own, whose data is deleted afterwards.

Usage: python run.py [PORT]
"""

import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from memwarden import Client, MemwardenError


def is_ready() -> bool:
    try:
        with Client() as client:
            return client.status().ready
    except MemwardenError:
        return False


def main(port: str = "8000") -> None:
    listening = socket.create_server(("127.0.0.1", int(port)))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        free = probe.getsockname()[1]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory() as data:
        os.environ.update(
            MEMWARDEN_DATA_DIR=data,
            MEMWARDEN_PORT=str(free),
            MEMWARDEN_URL=f"http://127.0.0.1:{free}",
            MEMWARDEN_TOKEN=secrets.token_urlsafe(),
            MEMWARDEN_CORS_ORIGINS=f"http://127.0.0.1:{port},http://localhost:{port}",
            MEMWARDEN_LOG_LEVEL="warning",
        )
        service = subprocess.Popen([Path(sys.executable).with_name("memwarden"), "up"])
        try:
            while not is_ready():
                if service.poll() is not None:
                    sys.exit("memwarden did not start.")
                time.sleep(0.2)
            print(f"The chat is at http://127.0.0.1:{port}/", flush=True)
            uvicorn.Server(uvicorn.Config("app:app", log_level="warning")).run([listening])
        except KeyboardInterrupt:
            pass
        finally:
            service.terminate()
            service.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
