# SPDX-License-Identifier: GPL-2.0-or-later
"""Guests that are put together by chance, and how well `diagnose` does on them."""
