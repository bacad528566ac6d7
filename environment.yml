# The full teaching environment. From the top of the checkout:
#   conda env create -f environment.yml && conda activate tweetsent
name: tweetsent
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - jupyterlab>=4.6
  - spacy>=3.8,<3.9
  - spacy-model-en_core_web_lg=3.8
  - pip
  # conda-forge has no ekphrasis.
  - pip:
      - --editable .[transformer]
