"""Names the mistake in a wrong line, by applying each known mistake and comparing values."""
