"""The functions that `cutwise` exports: each operation with typed keywords and a docstring.

A module is imported when one of its functions is first used, so operations that need different code have one each.
"""
