version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, revive, unconvert, unparam]
  settings:
    misspell:
      ignore-rules: [rela] # As in Elf64_Rela.
  exclusions:
    presets: [std-error-handling]
