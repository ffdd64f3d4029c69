from interpreter.sandbox.package_merging import merged
from interpreter.sandbox.packages import Packages


def test_a_package_that_is_named_again_in_any_spelling_takes_the_new_version():
    url = "git+https://example.invalid/a.git"
    earlier = Packages(pip=("Scikit_Image==1", url, "nltk"), npm=("@a/b@1", "@a/c", "lodash@3"))
    later = Packages(pip=("scikit-image[data]>=2", f"{url}@v2"), npm=("@a/b@2", "lodash"))
    assert merged(earlier, later) == Packages(
        pip=("scikit-image[data]>=2", url, "nltk", f"{url}@v2"), npm=("@a/b@2", "@a/c", "lodash")
    )
