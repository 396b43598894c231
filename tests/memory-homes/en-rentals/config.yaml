memory:
  memory_char_limit: 4000
  user_char_limit: 1375
