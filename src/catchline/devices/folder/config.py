"""The keys of watched folders. Reading them imports no driver."""

from pydantic import (
    Field,
    PositiveFloat,
)

from catchline.devices.base import ExportedFile, Frame
from catchline.devices.config import ConfigPath, DriverConfig, Text


class FolderConfig(DriverConfig):
    identified_by = ("folder", "pattern")

    folder: ConfigPath = Field(
        description="Its files are never changed, so clear out old ones yourself. Files that "
        "were there at the start, subfolders, hidden files and drafts such as .tmp "
        "are passed over."
    )
    pattern: Text = Field(default="*", description="Such as *_back.jpg. Case is ignored.")
    settle_s: PositiveFloat = Field(
        default=0.2, description="A file is complete once it has not changed for this long."
    )
    stale_s: PositiveFloat = Field(
        default=10.0,
        description="A file that arrives older than this, or stays unfinished for this long, is "
        "a fault.",
    )
    network_share: bool = Field(
        default=False,
        description="Set it for another computer's folder, which sends no notice of changes.",
    )


class PhotoFolderConfig(FolderConfig):
    """Photos that another program saves. Needs the extra `line`.

    Tested against real folders. A photo is taken once it decodes whole, and its time is when
    its file appeared. The last number in its name, such as 417 in `cam2_00417.jpg`, helps the
    lane to stay in step. That also holds for FTP.

    A network share stamps files by its own clock, and Catchline learns the difference. A file
    whose time is uncertain by over 0.25 s is a fault. So use one time server, and turn off the
    share's directory cache. Give each file a new name, because an overwritten file may be
    noticed late.
    """

    driver = "catchline.devices.folder.watcher:PhotoFolder"
    gives = Frame


class FileFolderConfig(FolderConfig):
    """Exported scans or recordings, one animal a file. Needs the extra `line`.

    It works as `photo-folder` does, but a file's time is when it was last written or moved in.
    On Windows, and in a local folder on Linux, a file waits until its writer has closed it.
    Elsewhere, let the exporter write a `.tmp` file and rename it. A scan that grows after it
    was taken is a fault. Leave one earlier file in the folder, so that its decoder is loaded
    before the first piece.
    """

    driver = "catchline.devices.folder.watcher:FileFolder"
    gives = ExportedFile
