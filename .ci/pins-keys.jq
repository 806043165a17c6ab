# Prints the keys of $old that $new lacks or gives another type, and with $values those that it gives another value.

# A key with its parents and no array indices, such as benchmarks.verdict.
def name: map(strings) | join(".");

# Whether a run warns is up to the trainer, so the entries of warnings are left out.
def entries:
  [paths as $path | select($path[-2] != "warnings") | getpath($path) as $value
    | {name: ($path | name), at: ($path | map(strings // 0)), type: ($value | type)}] | unique;

($new | entries) as $kept
| [
    ($old | entries[] | . as $entry
      # A null says only that the key is there.
      | select(any($kept[]; .at == $entry.at and ($entry.type == "null" or .type == $entry.type)) | not) | .name),
    ($old | select($values) | paths(type != "object" and type != "array") as $path
      | select(getpath($path) != ($new | try getpath($path) catch null)) | $path | name)
  ]
| unique | . as $lost
# A lost object takes its keys with it, and they need no names of their own.
| .[] | select(. as $key | any($lost[]; . as $parent | $key | startswith($parent + ".")) | not)
