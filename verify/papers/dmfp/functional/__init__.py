"""The generating functional of section 5 and appendix B."""
