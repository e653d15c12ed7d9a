"""For a format that secmt does not read, a tool that turns it into XLIFF or PO and back."""

_ROUTES = {
    ".docx .pptx .idml .dita .ditamap": "Okapi's `tikal -x` makes XLIFF of it, and `tikal -m` merges that",
    ".odt .odp .ods": "The Translate Toolkit's `odf2xliff` makes XLIFF of it, and `xliff2odf` merges that",
    ".rst": "`sphinx-build -b gettext` makes PO templates of it, and Sphinx builds from the catalogues",
    ".page .docbook .dbk .svg .xml": "`itstool -o` makes a PO template of it, and `itstool -m` merges that",
    ".adoc .tex .texi .pod .man": "`po4a` makes PO of it, and merges that",
    ".yaml .yml": "The Translate Toolkit's `yaml2po` makes PO of it, and `po2yaml` merges that",
    ".resx": "The Translate Toolkit's `resx2po` makes PO of it, and `po2resx` merges that",
    ".ini": "The Translate Toolkit's `ini2po` makes PO of it, and `po2ini` merges that",
    ".srt .ass .ssa": "The Translate Toolkit's `sub2po` makes PO of it, and `po2sub` merges that",
    ".vtt": "Save it as SRT. The Translate Toolkit's `sub2po` makes PO of that, and `po2sub` merges it",
    ".strings .stringsdict .xcstrings": "`xcodebuild -exportLocalizations` makes XLIFF of it, "
    "and `-importLocalizations` merges that",
    ".tmx .csv .tsv .xlsx .jsonl .parquet": "`secmt corpus import` reads it as a memory. To translate it, "
    "export it as XLIFF",
}


def route_for(extension: str) -> str:
    known = (route for extensions, route in _ROUTES.items() if extension in extensions.split())
    return next(known, "Extract its text to XLIFF or PO. If it is plain text, name it .txt") + "."
