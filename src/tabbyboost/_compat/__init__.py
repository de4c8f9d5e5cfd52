"""All that exists only so that CatBoost's scripts, files and neighbours work here."""
