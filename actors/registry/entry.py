"""A member's database row and its files, combined."""

from dataclasses import dataclass
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from tabwright.actors.registry.files.folders import Folder, RecipeFolder
from tabwright.actors.registry.member_ids import id_for, intent_of
from tabwright.actors.registry.storage.member_rows import WHILE_PINNED, MemberRow
from tabwright.actors.registry.storage.new_version import kind_of
from tabwright.core.errors import CommandError
from tabwright.core.member_intent import Intent
from tabwright.messages.handwritten import Adapter, Manifest, Script
from tabwright.messages.library import CodeMatch, Match, Profile
from tabwright.messages.member import Member, Witness
from tabwright.messages.recipe import Recipe

_NEVER_RUN = Member(
    "", "", "probation", 1, "", (), None, (), "", "", False, 0, 0, 0, 0, None, None, None
)


@lru_cache(maxsize=256)
def decoded(body: str) -> Recipe | None:
    try:
        return msgspec.json.decode(body, type=Recipe)
    except msgspec.DecodeError:
        return None


@dataclass(frozen=True, slots=True)
class LibraryEntry:
    member: Member
    row: MemberRow | None = None
    file: Folder | Adapter | None = None
    """The member's file. A stored version takes precedence over it."""
    obstacle: str = ""
    """Why the member is unexplored: what keeps its script from running."""

    @property
    def body(self) -> str | None:
        return self.row.body if self.row else None

    @property
    def recipe(self) -> Recipe | None:
        """None for code, and for a stored recipe that cannot be read."""
        if self.body is not None:
            return decoded(self.body)
        return self.file.recipe if isinstance(self.file, RecipeFolder) else None

    @property
    def witnesses(self) -> tuple[Witness, ...]:
        """Only a stored version has witnesses, so a member in a file is never repaired in place."""
        if not self.row or self.body is None:
            return ()
        try:
            return msgspec.json.decode(self.row.witnesses, type=tuple[Witness, ...])
        except msgspec.DecodeError:  # the recipe runs without them
            return ()

    @property
    def searches(self) -> dict[str, str]:
        return self.file.manifest.searches if isinstance(self.file, Folder) else {}

    @property
    def manifest(self) -> Manifest:
        member, recipe = self.member, self.recipe
        from_file = self.file.manifest if isinstance(self.file, Folder) else Manifest()
        beside = from_file.beside
        if self.row and self.body and recipe:
            beside = self.row.intent != id_for(member.pattern, member.fields, recipe, False)
        return Manifest(
            id=member.id,
            description=member.description,
            pattern=member.pattern,
            keywords=member.keywords,
            fields=member.fields,
            many=member.many,
            read_only=member.read_only,
            beside=beside,
            searches=from_file.searches,
            example=from_file.example,
            unexplored=member.kind == "unexplored",
        )

    @property
    def profile(self) -> Profile:
        manifest, recipe = self.manifest, self.recipe
        if recipe:
            intent = intent_of(manifest.pattern, recipe, manifest.beside, manifest.description)
            return Profile(self.member, intent, len(self.witnesses), manifest.example)
        # No pattern for an adapter, which has only a domain, or for an unreadable recipe, which
        # must not count as covering another member's pages.
        pattern = "" if isinstance(self.file, Adapter) or self.body else manifest.pattern
        intent = Intent(
            pattern, manifest.fields, manifest.many, manifest.id if manifest.beside else ""
        )
        return Profile(self.member, intent, 0, manifest.example or None)

    @property
    def _amended(self) -> Recipe | None:
        row, folder = self.row, self._recipe_folder
        source = folder.digest if folder else WHILE_PINNED
        if row and row.amended and row.amended_from == source:
            return decoded(row.amended)
        return None

    @property
    def _recipe_folder(self) -> RecipeFolder | None:
        return self.file if self.body is None and isinstance(self.file, RecipeFolder) else None

    def match(self, certain: bool) -> Match | CodeMatch:
        if recipe := self._amended or self.recipe:
            folder = self._recipe_folder
            return Match(
                self.member, recipe, certain, self.witnesses, folder.digest if folder else ""
            )
        if self.body is None and isinstance(self.file, Script | Adapter):
            return CodeMatch(self.member, self.file)
        raise CommandError(
            "library_too_new",
            f"The recipe of {self.member.id} cannot be read.",
            "Upgrade tabwright: a newer one probably saved it. If it is damaged, run "
            "`tabwright patrol --fix-inconsistencies`.",
        )


def of_folder(folder: Folder, row: MemberRow | None, bundled: bool) -> LibraryEntry:
    """The folder's member, with the run counts and extra keywords that the database has."""
    manifest, known = folder.manifest, row.member if row else _NEVER_RUN
    is_legacy = known.origin == "legacy" and not bundled
    recipe = folder.recipe if isinstance(folder, RecipeFolder) else None
    member = replace(
        known,
        id=folder.id,
        kind=kind_of(recipe) if recipe else "script",
        route=recipe.route if recipe else "script",
        origin="bundled" if bundled else "legacy" if is_legacy else "home",
        pattern=manifest.pattern or (known.pattern if is_legacy else ""),
        description=manifest.description or known.description,
        keywords=tuple(dict.fromkeys([*manifest.keywords, *known.keywords])),
        fields=manifest.fields,
        many=manifest.many,
        read_only=manifest.read_only,
    )
    return LibraryEntry(member, row, folder)


def of_adapter(adapter: Adapter, row: MemberRow | None) -> LibraryEntry:
    member = replace(
        row.member if row else _NEVER_RUN,
        id=adapter.name,
        kind="adapter",
        route="adapter",
        origin="home",
        pattern=adapter.domain,
        description=adapter.description,
        many=None,
        read_only=adapter.read_only,
    )
    return LibraryEntry(member, row, adapter)


def unexplored(row: MemberRow, obstacle: str) -> LibraryEntry:
    member = replace(row.member, kind="unexplored", route="", many=None)
    return LibraryEntry(member, row, None, obstacle)
