"""YOLO label files: boxes, oriented boxes and outlines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import yaml

from odl_sdk.dataset.formats.draft import Draft, bounds, number, own_category, scaled
from odl_sdk.dataset.formats.images import image_with_stem, upright_size
from odl_sdk.errors import DataError
from odl_sdk.pages import Region

Names = dict[int, str]
YAML_SUFFIXES = (".yaml", ".yml")
_NAME_LISTS = ("classes.txt", "_darknet.labels")
_LEVELS_UP = 3  # From labels/train to the set's own folder.
_ROUNDING = 0.05  # Tools let boxes stick out a little; more than that means pixels.


def is_label_file(path: Path) -> bool:
    """Tells labels from the READMEs and lists that lie among them."""
    if path.name.lower() in _NAME_LISTS or path.stem.lower().startswith("readme"):
        return False
    return "labels" in (folder.name.lower() for folder in path.parents[:2]) or _image_of(path) is not None


def names_in(path: Path) -> Names | None:
    """The class names that a file lists, if it is one that does."""
    if path.suffix.lower() == ".names" or path.name.lower() in _NAME_LISTS:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        return dict(enumerate(own_category(line) for line in lines if line.strip()))
    if path.suffix.lower() not in YAML_SUFFIXES or (names := _settings(path).get("names")) is None:
        return None
    try:
        listed = dict(enumerate(names)) if isinstance(names, list) else names
        return {key: own_category(name) for key, name in msgspec.convert(listed, Names, strict=False).items()}
    except msgspec.ValidationError as error:
        raise DataError(f"names in {path.name}: {error}") from error


def names_near(folder: Path) -> Names:
    for place in [folder, *folder.parents][:_LEVELS_UP]:
        found = {path.name: names for path in sorted(place.iterdir()) if (names := names_in(path))}
        if found:
            first, *others = found.values()
            if any(other != first for other in others):
                raise DataError(
                    f"{' and '.join(found)} list different class names; import the YAML that holds"
                )
            return first
    raise DataError("no class names: put a YAML with `names`, or classes.txt, beside or above the labels")


def root_of(settings: Path) -> Path:
    """The folder that a data set's YAML describes."""
    named = settings.parent / str(_settings(settings).get("path", ""))
    return named if named.is_dir() else settings.parent


def read(path: Path, names: Names) -> Iterator[Draft]:
    image = _image_of(path)
    size = upright_size(image) if image else None
    draft = Draft(size, name=path.stem, image=image)
    for line_number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        try:
            if line.strip():
                draft.loose.append(_region(line.split(), names, *(size or (1, 1))))
        except DataError as error:
            raise DataError(f"line {line_number}: {error}") from error
    yield draft


def _region(fields: list[str], names: Names, page_width: float, page_height: float) -> Region:
    if len(fields) < 5:
        raise DataError(f"expected a class and four numbers with spaces between, not {len(fields)} fields")
    label, *values = (number(text, f"field {index}") for index, text in enumerate(fields, 1))
    if label not in names:
        raise DataError(f"class {fields[0]} has no name; there are {len(names)} names")
    if len(values) % 2:
        values.pop()  # A detector's confidence.
    if not -_ROUNDING <= min(values) <= max(values) <= 1 + _ROUNDING or (
        len(values) == 4 and min(values[2:]) < 0
    ):
        raise DataError("coordinates must be shares of the image, from 0 to 1")
    x, y, width, height = values[:4]
    box = (x - width / 2, y - height / 2, width, height) if len(values) == 4 else bounds(values)
    return Region(names[int(label)], scaled(box, page_width, page_height))


def _image_of(labels: Path) -> Path | None:
    """The last `labels` folder of the path mirrors `images`; or the picture lies beside its labels."""
    mirrors = [
        folder.with_name(name) / labels.parent.relative_to(folder)
        for folder in labels.parents
        if folder.name.lower() == "labels"
        for name in ("images", "Images")
    ]
    return image_with_stem([*mirrors[:2], labels.parent], labels.stem)


def _settings(path: Path) -> dict[str, Any]:
    try:
        # This loader builds only text, lists and maps, so a class called `no` or `1.0` keeps its name.
        settings = yaml.load(path.read_text(encoding="utf-8-sig"), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise DataError(f"bad YAML in {path.name}: {' '.join(str(error).split())}") from error
    if isinstance(settings, dict) and not isinstance(settings.get("path", ""), str):
        raise DataError(f"path in {path.name} is not text")
    return settings if isinstance(settings, dict) else {}
