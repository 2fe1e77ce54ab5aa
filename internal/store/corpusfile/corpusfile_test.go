package corpusfile

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestDirIsOneFolderPerTarget(t *testing.T) {
	long := strings.Repeat("x", 300)
	seen := map[string]string{}
	for _, name := range []string{"a_b", "a/b", "a b", `a\b`, "..", ".", "../up", long, long + "y"} {
		dir := Dir("root", name)
		if other, taken := seen[dir]; taken || filepath.Dir(dir) != "root" || len(filepath.Base(dir)) > 255 {
			t.Errorf("Dir(%q) = %s (taken by %q), want a folder of its own in root", name, dir, other)
		}
		seen[dir] = name
	}
}
