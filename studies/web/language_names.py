"""A pack names its language in that language. A paper in English needs "German"."""

from django.utils.translation import get_language_info

from studies.core.language_packs import LanguagePack


def english_name(pack: LanguagePack) -> str:
    try:
        return get_language_info(pack.code)["name"]
    except KeyError:
        return pack.name
