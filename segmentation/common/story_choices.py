"""What the analyst decides about the story: its title and look, its sections, and the things to do."""

import base64
import io
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from segmentation.common.charts import ACCENT
from segmentation.errors import SegmentationError

TITLE, MAX_TITLE, MAX_TO_DO, THINGS_TO_DO = "Customer review", 80, 200, 3
MAX_LOGO_BYTES, _MAX_LOGO_PIXELS, _LOGO_SIZE = 5_000_000, 25_000_000, (900, 300)
COLOUR = "^#[0-9a-fA-F]{6}$"
_FIXES = {
    "title": f"A title has at most {MAX_TITLE} letters.",
    "accent": "Write the accent colour as # and six digits or letters from A to F, such as #0B7A75.",
    "to_do": f"There are at most {THINGS_TO_DO} things to do, of at most {MAX_TO_DO} letters each.",
}


class ToDo(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    audience: str = Field(max_length=400)
    """That of an `Action`, so that its size and money follow the data."""
    text: str = Field(default="", max_length=MAX_TO_DO)
    """The analyst's own words, if any."""


class StoryChoices(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str = Field(default="", max_length=MAX_TITLE)
    logo: str = Field(default="", max_length=2 * MAX_LOGO_BYTES, pattern="^[A-Za-z0-9+/=]*$")
    """A PNG in base 64, from `read_logo`."""
    accent: str = Field(default=ACCENT, pattern=COLOUR)
    leave_out: tuple[str, ...] = ()
    """Names of analyses."""
    to_do: tuple[ToDo, ...] = Field(default=(), max_length=THINGS_TO_DO)
    no_currency: bool = False
    """The analyst was asked for the currency, and wants no sign."""

    @field_validator("logo")
    @classmethod
    def _is_a_picture(cls, logo: str) -> str:
        """A colleague's project file gets the same checks as an upload."""
        return logo and _as_png(base64.b64decode(logo))

    def changed(self, **choices: Any) -> Self:
        try:
            return self.model_validate(dict(self) | choices)
        except ValidationError as error:
            problem = error.errors()[0]
            raise SegmentationError(_FIXES.get(str(problem["loc"][0]), problem["msg"])) from None


def read_logo(path: str | PathLike[str]) -> str:
    try:
        with Path(path).open("rb") as file:
            return _as_png(file.read(MAX_LOGO_BYTES + 1))
    except OSError as error:
        raise SegmentationError(f"Cannot read the logo: {error.strerror}.") from None


def _as_png(content: bytes) -> str:
    """Drawn afresh, so that nothing but its pixels goes into a report."""
    from PIL import Image, ImageOps

    try:
        if len(content) > MAX_LOGO_BYTES:
            raise ValueError
        picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"])
        if picture.width * picture.height > _MAX_LOGO_PIXELS:
            raise ValueError
        logo = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise SegmentationError(
            "The logo must be a PNG, JPEG, GIF or WebP picture, of at most 5 MB and 25 million pixels."
        ) from None
    logo.thumbnail(_LOGO_SIZE)
    logo.info = {}
    logo.save(png := io.BytesIO(), "PNG")
    return base64.b64encode(png.getvalue()).decode()
