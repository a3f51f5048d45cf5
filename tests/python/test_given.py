from support import texts


def test_given_mentions_come_back_exactly_so(resolver):
    text = "🙂 Zoë sold her Fordson. Rain fell."
    found = resolver.resolve(text, mentions=[(15, 19), {"start": 24, "end": 28, "label": "X"}])
    assert {"Ford", "Rain", "Zoë", "her"} <= {text for group in texts(found) for text in group}


def test_a_known_entity_has_the_callers_name(resolver):
    entities = [{"name": "Edwina Voss", "aliases": ["Teddy", "Skipper"], "gender": "female"}]
    found = resolver.resolve("Teddy sold her boat. Skipper was sad.", entities=entities)
    assert (found.clusters[0].name, texts(found)[0]) == ("Edwina Voss", ["Teddy", "her", "Skipper"])


def test_singletons(resolver):
    text = "Mira sold her bike in Leeds."
    assert ["Leeds"] not in texts(resolver.resolve(text))
    assert ["Leeds"] in texts(resolver.with_options(singletons=True).resolve(text))
