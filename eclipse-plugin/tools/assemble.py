"""assemble.py FOLDER [BUNDLE...]: make an Eclipse 4.26 out of Debian 12's separate jars."""
import re
import shutil
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

PLATFORM = Path("/usr/lib/eclipse/plugins")
LIBRARIES = Path("/usr/share/java")
MANIFEST = "META-INF/MANIFEST.MF"
MANIFEST_LINE_BYTES = 70

SOUND_LIBRARIES = [
    "org.apache.felix.scr", "jna", "jna-platform", "xz", "xml-apis-ext", "icu4j",
    "geronimo-annotation-1.3-spec", "atinject-jsr330-api", "org.sat4j.core", "org.sat4j.pb"]
COMPENDIUM = {
    "service.cm": "1.6.0", "service.device": "1.1.0", "service.event": "1.4.0",
    "service.metatype": "1.4.0", "service.prefs": "1.1.1", "service.provisioning": "1.2.0",
    "service.upnp": "1.2.0", "service.useradmin": "1.1.0", "service.wireadmin": "1.0.1",
    "util.promise": "1.1.0", "util.function": "1.1.0"}
START_LEVELS = {
    "org.eclipse.equinox.simpleconfigurator": 1, "org.apache.felix.scr": 2,
    "org.eclipse.equinox.common": 2, "org.eclipse.equinox.event": 2, "org.eclipse.core.runtime": 4}


class Repacked(NamedTuple):
    """A bundle made of libraries whose own OSGi manifests are wrong or missing."""
    name: str
    version: str
    libraries: list[str]
    only: str = ""
    exported_as: str = ""


REPACKED = [
    Repacked("org.eclipse.swt", "3.122.0", ["swt4"]),
    Repacked("org.apache.batik.css", "1.16.0",
             ["batik-css", "batik-util", "batik-constants", "batik-i18n"]),
    Repacked("org.apache.commons.jxpath", "1.3.0", ["commons-jxpath"]),
    Repacked("org.bouncycastle", "1.72.0", ["bcprov", "bcpg"]),
    Repacked("org.osgi.service.component", "1.5.0", ["osgi.cmpn"], "org/osgi/service/component/",
             exported_as="1.4.0"),
    *(Repacked(f"org.osgi.{name}", version, ["osgi.cmpn"], f"org/osgi/{name.replace('.', '/')}/")
      for name, version in COMPENDIUM.items())]


def folded(header: str) -> str:
    return "\n ".join(re.findall(f".{{1,{MANIFEST_LINE_BYTES}}}", header)) + "\n"


def repack(bundle: Repacked, plugins: Path) -> None:
    files: dict[str, bytes] = {}
    for library in bundle.libraries:
        with zipfile.ZipFile(LIBRARIES / f"{library}.jar") as jar:
            files |= {name: jar.read(name) for name in jar.namelist()
                      if name.startswith(bundle.only) and not name.startswith("META-INF/")}
    packages = sorted({name.rpartition("/")[0].replace("/", ".")
                       for name in files if name.endswith(".class")} - {""})
    exports = ",".join(f"{name};version={bundle.exported_as or bundle.version}"
                       for name in packages)
    with zipfile.ZipFile(plugins / f"{bundle.name}_{bundle.version}.jar", "w") as jar:
        jar.writestr(MANIFEST, "".join(map(folded, [
            "Manifest-Version: 1.0", "Bundle-ManifestVersion: 2",
            f"Bundle-SymbolicName: {bundle.name}", f"Bundle-Version: {bundle.version}",
            f"Export-Package: {exports}", "DynamicImport-Package: *"])))
        for name, content in files.items():
            jar.writestr(name, content)


def identity(bundle: Path) -> tuple[str, str]:
    with zipfile.ZipFile(bundle) as jar:
        text = re.sub(r"\r?\n ", "", jar.read(MANIFEST).decode())
    headers = dict(re.findall(r"^([\w-]+): *([^;\s]+)", text, re.MULTILINE))
    return headers["Bundle-SymbolicName"], headers["Bundle-Version"]


def configure(folder: Path) -> None:
    jars = {identity(jar): jar for jar in sorted((folder / "plugins").iterdir())}
    named = {name: jar.name for (name, _), jar in jars.items()}
    bundles = folder / "configuration/org.eclipse.equinox.simpleconfigurator/bundles.info"
    bundles.parent.mkdir(parents=True)
    bundles.write_text("#version=1\n" + "".join(
        f"{name},{version},plugins/{jar.name},{START_LEVELS.get(name, 4)},"
        f"{str(name in START_LEVELS).lower()}\n" for (name, version), jar in jars.items()))
    (folder / "configuration/config.ini").write_text(f"""\
osgi.framework=file:plugins/{named["org.eclipse.osgi"]}
osgi.framework.extensions=reference:file:{named["org.eclipse.osgi.compatibility.state"]}
osgi.bundles=reference:file:{named["org.eclipse.equinox.simpleconfigurator"]}@1:start
osgi.bundles.defaultStartLevel=4
org.eclipse.equinox.simpleconfigurator.configUrl=file:{bundles.parent.name}/{bundles.name}
eclipse.p2.data.area=@config.dir/../p2
""")


def assemble(folder: Path, additions: list[str]) -> None:
    plugins = folder / "plugins"
    plugins.mkdir(parents=True)
    libraries = [LIBRARIES / f"{name}.jar" for name in SOUND_LIBRARIES]
    for jar in [*PLATFORM.glob("*.jar"), *libraries, *map(Path, additions)]:
        shutil.copy(jar, plugins)
    for bundle in REPACKED:
        repack(bundle, plugins)
    configure(folder)


if __name__ == "__main__":
    assemble(Path(sys.argv[1]), sys.argv[2:])
