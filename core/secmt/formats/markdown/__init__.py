"""Markdown: CommonMark, GitHub's extensions, and the syntax of the common site generators."""
