"""One LibreOffice process that saves many files."""

import contextlib
import os
import subprocess
import time

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException


def options(**values):
    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


class Office:
    def __init__(self, profile):
        address = f"pipe,name=sieva-test-{os.getpid()};urp;"
        arguments = ["--headless", "--norestore", f"-env:UserInstallation={profile.as_uri()}", f"--accept={address}"]
        self.process = subprocess.Popen(["soffice", *arguments])
        local = uno.getComponentContext()
        resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
        for _ in range(1200):
            with contextlib.suppress(NoConnectException):
                self.services = resolver.resolve(f"uno:{address}StarOffice.ServiceManager")
                self.desktop = self.services.createInstance("com.sun.star.frame.Desktop")
                return
            time.sleep(0.1)
        self.process.terminate()
        raise TimeoutError("LibreOffice did not start")

    def close(self):
        with contextlib.suppress(DisposedException):
            self.desktop.terminate()
        self.process.wait()

    def open(self, path, **how):
        return self.desktop.loadComponentFromURL(path.as_uri(), "_blank", 0, options(Hidden=True, **how))

    @staticmethod
    def save(document, path, filter_name, **how):
        document.storeToURL(path.as_uri(), options(FilterName=filter_name, **how))
