"""Settings that several pages have."""

import param


def seed_option(doc: str) -> param.Integer:
    return param.Integer(1, bounds=(0, 2**32), doc=doc)
