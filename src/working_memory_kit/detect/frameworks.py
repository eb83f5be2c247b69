"""The frameworks that a project is built on, as against those that its tests and tools use."""

from working_memory_kit import registry
from working_memory_kit.detect.folders import OWN, role
from working_memory_kit.detect.packages import Package

_LIBRARY_KEYS = ("exports", "files", "types", "peerDependencies")  # of a package.json


def find_frameworks(packages: list[Package]) -> list[str]:
    own = [package for package in packages if role(package.manifest.folder) == OWN] or packages
    found = []
    for family, row in registry.load("stacks")["frameworks"].items():
        pairs = [pair.split("=") for pair in row.split(", ")]
        wanted = {name for _, name in pairs}
        likely = (package for package in own if package.family == family and wanted & package.manifest.names)
        used = {name for package in likely for name in _built_on(package)}
        found += [title for title, name in pairs if name in used]
    return list(dict.fromkeys(found))


def _built_on(package: Package) -> set[str]:
    """A bundler compiles some frameworks into an app, which therefore lists them for development only."""
    manifest = package.manifest
    is_library = not manifest.data.get("private") and any(key in manifest.data for key in _LIBRARY_KEYS)
    bundled = "" if is_library else registry.load("stacks")["bundled"].get(package.family, "")
    return manifest.shipped | manifest.names.intersection(bundled.split())
