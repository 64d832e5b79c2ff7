name: combat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1.2
  - jupyterlab>=4.2
  - matplotlib>=3.9
  - numpy>=2.0
  - pandas>=2.2.2
  - scipy>=1.14
  - tabulate>=0.9
  - tqdm>=4.66
  - pip
  - pip:
      - -e .
