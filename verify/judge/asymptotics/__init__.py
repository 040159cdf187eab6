"""Limits and orders, by asymptotic expansions whose coefficients are exact formulas in the parameters.

An expansion is made at one point of the parameters, and each sign that it relies on is recorded.
Its result then holds wherever those signs do, and the places where one changes are searched next.
"""
