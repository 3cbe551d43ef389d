site_name: mteqa
site_description: A modular neuro-symbolic program executor for embodied question answering
use_directory_urls: false
hooks: [tools/manual.py]
extra_css: [tables.css]

theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options: {show_root_heading: true, show_source: false, separate_signature: true, heading_level: 2}

markdown_extensions:
  - attr_list
  - mkdocs-click
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorial:
      - tutorial.md
      - experiment.md
  - Guides:
      - Write a question program: [programs.md, extending.md, templates.md]
      - Swap modules and diagnose: [swapping.md, evaluating.md, diagnosis.md, lab.md]
      - Test an executor: [testing.md]
      - Bring your own model: [served.md, modules.md, training.md, gymnasium.md, models.md, probabilities.md, learning.md]
      - Bring your own world: [simulators.md, habitat.md, houses.md, homes.md, furniture.md, textures.md, real-rooms.md, walks.md]
      - Bring your own benchmark: [tasks.md]
      - Other tasks: [dialog.md, asking.md, chores.md, description.md]
  - Reference:
      - language.md
      - english.md
      - commands.md
      - every-flag.md
      - api.md
      - every-name.md
      - benchmark.md
      - generator.md
      - formats.md
      - limits.md
  - Explanation:
      - architecture.md
      - mapper.md
      - paper.md
      - results.md
      - task-results.md
      - performance.md
