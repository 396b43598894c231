memory:
  memory_char_limit: 6000
  user_char_limit: 2000
