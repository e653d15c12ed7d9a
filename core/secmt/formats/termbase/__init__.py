"""Glossaries: tables, and TBX termbases."""
