# Model-labelled: the numbers of the unsound rows among the 100 that type_swaps_sample.py prints.
# docs/type-swaps.md gives the standard and the commands.
ner:
  current:
    a place or a language against the rest of the text: [12, 25, 43, 44, 46]
    a date against a period that the text names: [28]
    an amount against its share: [72]
  current, sound but odd: [36, 50, 70, 71, 93, 96, 97, 100]
  9724d4f: [3, 4, 8, 9, 13, 15, 21, 22, 27, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 47, 49, 51, 53, 54, 55, 58, 59,
    60, 61, 63, 65, 66, 68, 69, 71, 72, 75, 77, 78, 79, 81, 82, 83, 84, 90, 91, 97, 98]
  c740574:
    a date against a period that the text names: [53, 55, 56, 70, 95, 96, 97, 98]
    a language against its own words: [39, 40]
    an amount against its conversion: [66]
    a name of the wrong type: [37]
kb:
  9724d4f: [8, 12, 13, 27, 28, 29, 42, 43, 46, 56, 57, 70, 71, 77, 78, 79, 80, 81, 82, 84, 85, 86, 99]
  c740574:
    a date against a period that the text names: [42, 46, 70, 71, 72, 73, 74, 79, 82, 88]
    an amount against its conversion: [51, 53]
    a name of the wrong type: [25]
