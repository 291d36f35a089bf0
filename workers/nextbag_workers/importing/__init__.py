"""Imports of uploaded files.

A job only watches: the work is done by a process of its own, with a low priority. So it never holds up a
round, a file that crashes its reader harms nothing else, and its memory is given back.
"""
