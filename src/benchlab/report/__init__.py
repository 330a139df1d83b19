"""Shows a study or a comparison as text, Markdown, JSON or HTML."""
