"""The one use of tarfile's private interface."""

import tarfile


class PlainMember(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile's hook for subclasses. It would read an extended header of any size into memory."""
        if self.type != tarfile.REGTYPE and (self.type != tarfile.XHDTYPE or self.size > tarfile.BLOCKSIZE):
            raise ValueError("it holds something other than files")
        member: tarfile.TarInfo = super()._proc_member(archive)  # type: ignore[misc]
        return member
