"""The small programs that code likes to call."""

import subprocess
import tempfile

SCRIPT = """
set -e
mkdir -p a/b && printf '2\\n1\\n' > a/b/n.txt && touch a/e && chmod -R u+w a
cp -r a c && cp -p a/e f && mv c d && ln -s a/e g && ln a/e h && rmdir "$(mktemp -d)"
tar czf a.tgz a && rm -r a && tar xzf a.tgz
sed -i s/2/3/ a/b/n.txt
ls -l a > /dev/null && du -s . > /dev/null && df . > /dev/null && date > /dev/null
find a -name '*.txt' | xargs cat | sort | grep . | head -n 2 | awk '{ s += $1 } END { print s }'
timeout 0.1 sleep 99 || echo $?
sleep 0.1 & wait
id -un
"""

for shell in ("sh", "bash"):
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output([shell, "-c", SCRIPT], cwd=folder, text=True)
    assert output.split() == ["4", "124", "sandbox"], output
