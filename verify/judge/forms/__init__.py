"""The forms of statement that reduce to plain relations, which the judge is then asked."""
