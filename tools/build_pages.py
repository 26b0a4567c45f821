"""Compiles the rules and the picture to WebAssembly, and makes each page one file.

Run it through tools/build_pages.
"""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PAGES = ["viewer/page/player", "web/view/view", "web/ranking/ranking"]
SOURCES = [
    "agents/scripted.cc",
    "base/cancel_scope.cc",
    "env/observation/reference.cc",
    *(f"env/rules/{name}.cc" for name in ("events", "hash", "reference")),
    "render/scene.cc",
    *(f"render/picture/{name}.cc" for name in ("brush", "cars", "display", "effects", "mesh")),
    "render/picture/world.cc",
    "replay/playback.cc",
    "replay/timeline.cc",
    *(f"viewer/page/{name}.cc" for name in ("packed_replay", "replay_player", "exports", "writer")),
    "viewer/page/sight.cc",
]
# Equal bits need the same flags as .bazelrc has.
COMPILE = ["-std=c++20", "-O2", "-ffp-contract=off", "-fno-math-errno", "-DNDEBUG", "-I."]
LINK = [
    "-O1",  # At -O2 the package's binaryen is given an option that it does not know.
    "--no-entry",
    "-sALLOW_MEMORY_GROWTH",
    "-sDYNAMIC_EXECUTION=0",
    "-sENVIRONMENT=web",
    "-sEXPORTED_RUNTIME_METHODS=GL,HEAPU8",
    "-sEXPORT_NAME=createRules",
    "-sFILESYSTEM=0",
    "-sMAX_WEBGL_VERSION=2",
    "-sMIN_WEBGL_VERSION=2",
    "-sMODULARIZE",
    "-sSINGLE_FILE",
    "-sSTACK_SIZE=1MB",
]
IMPORT = re.compile(r'^import \{[^}]*\} from "(.*)";\n', re.MULTILINE)


def compile_rules(headers: str) -> str:
    """`headers` has Abseil's and OpenGL's."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def compile_one(source: str) -> str:
            out = f"{folder}/{source.replace('/', '-')}.o"
            subprocess.check_call(
                ["em++", *COMPILE, "-idirafter", headers, "-c", source, "-o", out]
            )
            return out

        objects = [compile_one(SOURCES[0]), *pool.map(compile_one, SOURCES[1:])]
        subprocess.check_call(["em++", *LINK, *objects, "-o", f"{folder}/rules.js"])
        return Path(folder, "rules.js").read_text()


def bundle(module: Path, seen: set[Path]) -> str:
    """The module after those that it imports. They all share one scope then."""
    if module in seen:
        return ""
    seen.add(module)
    text = module.read_text()
    imported = [bundle((module.parent / name).resolve(), seen) for name in IMPORT.findall(text)]
    return "".join(imported) + re.sub(r"(?m)^export ", "", IMPORT.sub("", text))


def assemble(page: str, rules: str) -> str:
    """The page is all ASCII, so its script's hash holds under whatever charset it is served."""
    script = rules + bundle(Path(f"{page}.js").resolve(), set())
    script = re.sub(r"[^\0-\x7f]", lambda letter: json.dumps(letter[0])[1:-1], script)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}' 'wasm-unsafe-eval'; connect-src 'self'; "
        "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    head = (
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<link rel="icon" href="data:,">\n'
        f"<style>\n{Path('viewer/page/style.css').read_text()}</style>\n"
    )
    html = Path(f"{page}.html").read_text().replace("<title>", head + "<title>")
    html = html.encode("ascii", "xmlcharrefreplace").decode()
    return html.replace("</html>", f'<script type="module">{script}</script>\n</html>')


def main(headers: str, out: str) -> None:
    rules = compile_rules(headers)
    Path(out).mkdir(exist_ok=True)
    for page in PAGES:
        partial = Path(out, "partial")
        partial.write_text(assemble(page, rules if page.endswith("player") else ""))
        partial.replace(Path(out, Path(page).name + ".html"))


if __name__ == "__main__":
    main(*sys.argv[1:])
