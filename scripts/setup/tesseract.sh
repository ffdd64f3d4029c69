# shellcheck shell=bash
# Only the readers' unit tests need it here. The sandbox's image has its own.

plan_tesseract() {
    ! has apt-get || need has_tesseract install_tesseract "Install Tesseract with apt"
}

has_tesseract() { [ "$(tesseract --list-langs | grep -cxE 'Latin|chi_sim|chi_tra|ell|jpn|rus|ukr')" = 7 ]; }

install_tesseract() { apt_install tesseract-ocr tesseract-ocr-{script-latn,chi-sim,chi-tra,ell,jpn,rus,ukr}; }
