// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts a file of the source tree into the extension as a string. */
#pragma once

/* `path` counts from the top of the tree, and the Makefile must list it in EMBEDDED. */
#define EMBED_TEXT(name, path)                                                                     \
	__asm__(".pushsection .rodata\n"                                                           \
		".balign 8\n"                                                                      \
		".globl " #name "\n"                                                               \
		".hidden " #name "\n" #name ":\n"                                                  \
		".incbin \"" path "\"\n"                                                           \
		".byte 0\n"                                                                        \
		".popsection");                                                                    \
	extern const char name[] /* NOLINT(bugprone-macro-parentheses) */                          \
		__attribute__((visibility("hidden")))
