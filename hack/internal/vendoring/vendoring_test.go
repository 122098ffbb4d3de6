package vendoring

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
)

func TestUpdateKeepsOrRefusesWhatIsNotAFile(t *testing.T) {
	t.Setenv("GOWORK", "off")
	for name, c := range map[string]struct {
		file, link, target string
		refused            bool
	}{
		"checkout":         {file: ".git/HEAD", refused: true},
		"submodule":        {file: ".git", refused: true},
		"link to a folder": {link: "mine", target: "../lib", refused: true},
		"broken link":      {link: "mine", target: "../gone", refused: true},
		"link to a file":   {link: "mine", target: "../lib/lib.go"},
		"file":             {file: "mine"},
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			files := tree.Tree{
				"go.mod":             []byte("module example.com/app\ngo 1.25\nrequire example.com/lib v0.0.0\nreplace example.com/lib => ./lib\n"),
				"app.go":             []byte("package app\nimport _ \"example.com/lib\"\n"),
				"lib/go.mod":         []byte("module example.com/lib\n"),
				"lib/lib.go":         []byte("package lib\n"),
				"vendor/modules.txt": nil,
			}
			if c.file != "" {
				files["vendor/"+c.file] = []byte("mine")
			}
			if err := tree.Update(top, nil, files); err != nil {
				t.Fatal(err)
			}
			if c.link != "" {
				if err := os.Symlink(c.target, filepath.Join(top, "vendor", c.link)); err != nil {
					t.Skip(err)
				}
			}
			p, err := project.Open(top)
			if err != nil {
				t.Fatal(err)
			}
			staged, err := Stage(t.Context(), p)
			if err == nil {
				err = staged.Commit()
				staged.Close()
			}
			if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "would lose") {
				t.Errorf("the error is %v", err)
			}
			if _, err := os.Lstat(filepath.Join(top, "vendor", c.file+c.link)); err != nil {
				t.Errorf("it is lost: %v", err)
			}
		})
	}
}
