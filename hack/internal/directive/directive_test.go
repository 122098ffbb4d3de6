package directive

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

var (
	top, _  = filepath.Abs("/project")
	copyDir = filepath.Join(top, "my deps", "client-go")
	record  = Record{
		Interfaces: "upstream", Auto: true, Discard: "0123456789ab",
		Base: module.Version{Path: "example.com/fork", Version: "v1.37.4-x"}, Sum: "h1:a+/=", GoModSum: "h1:b=",
	}
)

const (
	required = "v0.37.4"
	head     = "module m\n\nrequire k8s.io/client-go v0.37.4\n"
)

var samples = map[string]string{
	"plain":           head,
	"blank lines":     head + "\n\n",
	"last comment":    head + "// replace k8s.io/client-go => ../no\n",
	"other replace":   head + "replace k8s.io/client-go/x => ../x\n",
	"folder":          head + "replace\tk8s.io/client-go   =>   ../fork \t\n",
	"quoted":          head + "replace \"k8s.io/client-go\" => \"../my fork\" // say \"was=\" é\n",
	"version":         head + "replace k8s.io/client-go => example.com/fork v1.2.3 // why\n",
	"one version":     head + "replace k8s.io/client-go v0.37.4 => ../fork\n",
	"two versions":    head + "replace k8s.io/client-go v0.36.0 => ../old\nreplace k8s.io/client-go v0.37.4 => ../fork\n",
	"version and all": head + "replace (\n\tk8s.io/client-go v0.37.4 => ../fork\n\n\t// all\n\tk8s.io/client-go => ../all\n)\n",
	"block":           head + "replace (\n\ta => ../a\n  k8s.io/client-go => ../fork //why\n\tz => ../z\n)\n",
}

func mod(t *testing.T, text string) *File {
	t.Helper()
	return ok(t)(ParseMod(filepath.Join(top, "go.mod"), []byte(text)))
}

func ok(t *testing.T) func(*File, error) *File {
	return func(f *File, err error) *File {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return f
	}
}

func TestApplyThenRestore(t *testing.T) {
	for name, sample := range samples {
		crlf := strings.ReplaceAll(sample, "\n", "\r\n")
		for form, text := range map[string]string{
			"LF": sample, "CRLF": crlf, "LF cut": sample[:len(sample)-1], "CRLF cut": crlf[:len(crlf)-2], "CR last": crlf[:len(crlf)-1],
			"mixed": strings.Replace(sample, "\n", "\r\n", 2),
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				swapped := ok(t)(mod(t, text).Apply(required, copyDir, record))
				if dir, got := swapped.Swap(); dir != copyDir || got != record {
					t.Errorf("read back %s and %+v", dir, got)
				}
				if got := swapped.Replacement(required); got != (module.Version{Path: copyDir}) {
					t.Errorf("the required version is replaced by %v", got)
				}
				// Another version gets the copy only where the user's pin covered both.
				original := mod(t, text)
				for _, version := range []string{"v0.36.0", "v0.38.0"} {
					want := original.Replacement(version)
					if want.Path != "" && want == original.Replacement(required) {
						want = module.Version{Path: copyDir}
					}
					if got := swapped.Replacement(version); got != want {
						t.Errorf("%s is replaced by %v, want %v", version, got, want)
					}
				}
				bumped := ok(t)(ok(t)(swapped.Apply("v0.38.0", copyDir, record)).Hide(copyDir))
				if got := bumped.Replacement("v0.38.0"); got.Path != copyDir || strings.Count(string(bumped.Text), "interfaces=") != 1 {
					t.Errorf("after a bump: %q", bumped.Text)
				}
				if restored := ok(t)(bumped.Restore()); string(restored.Text) != text {
					t.Errorf("restored %q after a bump, want %q", restored.Text, text)
				}
				if form == "CRLF" && strings.Count(string(swapped.Text), "\n") != strings.Count(string(swapped.Text), "\r\n") {
					t.Errorf("line ends are mixed: %q", swapped.Text)
				}
				if again := ok(t)(swapped.Apply(required, copyDir, record)); string(again.Text) != string(swapped.Text) {
					t.Errorf("a second Apply gave %q, from %q", again.Text, swapped.Text)
				}
				if restored := ok(t)(swapped.Restore()); string(restored.Text) != text {
					t.Errorf("restored %q, want %q", restored.Text, text)
				}
			})
		}
	}
}

// reformat edits a file as the go command does.
func reformat(t *testing.T, f *File, edit func(*modfile.File) error) *File {
	t.Helper()
	parsed, err := modfile.Parse(f.Path, f.Text, nil)
	if err == nil {
		err = edit(parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	parsed.SortBlocks()
	parsed.Cleanup()
	return mod(t, string(modfile.Format(parsed.Syntax)))
}

func TestRestoreKeepsTheGoCommandsEdits(t *testing.T) {
	edit := func(f *modfile.File) error {
		f.AddNewRequire("example.com/new", "v1.0.0", false)
		_, _ = f.DropReplace("a", ""), f.DropReplace("z", "")
		return f.AddReplace("example.com/new", "", "../new", "")
	}
	for name, sample := range samples {
		original := mod(t, sample)
		restored := ok(t)(reformat(t, ok(t)(original.Apply(required, copyDir, record)), edit).Restore())
		nothing := func(*modfile.File) error { return nil }
		got, want := reformat(t, restored, nothing), reformat(t, reformat(t, original, edit), nothing)
		if string(got.Text) != string(want.Text) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got.Text, want.Text)
		}
	}
}

func TestRetargetedDirectiveBecomesTheUsers(t *testing.T) {
	fork := module.Version{Path: "example.com/fork", Version: "v1.0.0"}
	retargeted := reformat(t, ok(t)(mod(t, head).Apply(required, copyDir, record)), func(f *modfile.File) error {
		return f.AddReplace("k8s.io/client-go", "", fork.Path, fork.Version)
	})
	if dir, _ := retargeted.Swap(); dir != "" {
		t.Errorf("still swapped to %s", dir)
	}
	restored := ok(t)(ok(t)(retargeted.Apply(required, copyDir, record)).Restore())
	if want := head + "\nreplace k8s.io/client-go => example.com/fork v1.0.0\n"; string(restored.Text) != want {
		t.Errorf("restored %q", restored.Text)
	}
}

func TestAddedDirectiveMovedIntoABlock(t *testing.T) {
	f := mod(t, head+"replace (\n\ta => ../a\n\tk8s.io/client-go => ./c // reinform/1 interfaces=extended\n)\n")
	if got := string(ok(t)(f.Restore()).Text); got != head+"replace (\n\ta => ../a\n)\n" {
		t.Errorf("restored %q", got)
	}
}

// This is every field of format 1. Later formats must go on reading it.
func TestFormatOne(t *testing.T) {
	const fields = `// reinform/1 interfaces=upstream auto base=example.com/fork@v1.37.4-x sum=h1:a+/= modsum=h1:b= discard=0123456789ab`
	for stored, want := range map[string]string{
		head + "\nreplace k8s.io/client-go => \"./my deps/client-go\" " + fields + " noeol\n":                                 strings.TrimSpace(head),
		head + "replace k8s.io/client-go => \"./my deps/client-go\" " + fields + ` was="k8s.io/client-go => \"../a b\" // c"`: head + `replace k8s.io/client-go => "../a b" // c`,
	} {
		f := mod(t, stored)
		if dir, got := f.Swap(); dir != copyDir || got != record {
			t.Errorf("read %s and %+v", dir, got)
		}
		if got := string(ok(t)(f.Restore()).Text); got != want {
			t.Errorf("restored %q, want %q", got, want)
		}
	}
}

// These are the fields and the line that format 2 adds. Later formats must go on reading them.
func TestFormatTwo(t *testing.T) {
	f := mod(t, head+"\nreplace k8s.io/client-go v0.37.4 => ./c // reinform/2 interfaces=extended decoder=stock tests noeol\n\nignore ./c // reinform/2\n")
	if dir, got := f.Swap(); dir != filepath.Join(top, "c") || got != (Record{Interfaces: "extended", StockDecoder: true, KeepTests: true}) {
		t.Errorf("read %s and %+v", dir, got)
	}
	if got := string(ok(t)(f.Restore()).Text); got != strings.TrimSpace(head) {
		t.Errorf("restored %q", got)
	}
}

// FuzzRecord feeds the parser whole files. What it accepts must survive a swap and an undo.
func FuzzRecord(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Add(head + "\nreplace k8s.io/client-go => ./c // reinform/1 interfaces=upstream auto base=a.com/b@v1.0.0 sum=h1:a= modsum=h1:b= discard=01 noeol\n")
	f.Add(head + `replace k8s.io/client-go v0.37.4 => ./c // reinform/2 interfaces=extended decoder=stock tests was="k8s.io/client-go v0.37.4 => ../a // b"`)
	f.Add(head + "ignore (\n\t./c // reinform/2 noeol\n)\n")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseMod(filepath.Join(top, "go.mod"), []byte(text))
		if err != nil {
			return
		}
		for _, l := range parsed.lines {
			if l.comment == nil {
				continue
			}
			if again, err := parseComment(l.comment.String()); err != nil || *again != *l.comment {
				t.Fatalf("%+v was written as %s, and read back as %+v, %v", *l.comment, l.comment, again, err)
			}
		}
		unswapped := ok(t)(parsed.Restore())
		if dir, _ := unswapped.Swap(); dir != "" {
			t.Fatalf("still swapped after an undo: %q", unswapped.Text)
		}
		swapped := ok(t)(unswapped.Apply(required, copyDir, record))
		if got := swapped.Replacement(required); got.Path != copyDir {
			t.Fatalf("the swap has no effect: %q", swapped.Text)
		}
		if restored := ok(t)(swapped.Restore()); string(restored.Text) != string(unswapped.Text) {
			t.Fatalf("restored %q, want %q", restored.Text, unswapped.Text)
		}
		if got := ok(t)(parsed.Apply(required, copyDir, record)).Replacement(required); got.Path != copyDir {
			t.Fatalf("a second swap leads to %v", got)
		}
	})
}

func TestUnreadableRecords(t *testing.T) {
	for text, want := range map[string]string{
		"reinform/3 anything":                                      "go.mod:4: the swap was recorded in format 3",
		"reinform/2 interfaces=extended decoder=quick":             `decoder is "quick"`,
		`reinform/1 interfaces=extended was="other.com/m => ../m"`: "was= is not a directive for k8s.io/client-go",
		"reinform/1":                                   "interfaces is missing",
		"reinform/1 interfaces=extended mine":          `unknown field "mine"`,
		"reinform/1 interfaces=extended base=a":        "base needs a version",
		`reinform/1 interfaces=extended was="a => ./b`: "was= is not one quoted line",
	} {
		_, err := ParseMod("go.mod", []byte(head+"replace k8s.io/client-go => ./c // "+text))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestFilesThatGoCannotRead(t *testing.T) {
	for text, want := range map[string]string{"\xef\xbb\xbfgo 1.26\n": "byte-order mark", "// ours\rgo 1.26\r": "CR alone"} {
		if _, err := ParseWork("go.work", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWindowsFolders(t *testing.T) {
	for path, want := range map[string]string{
		`third_party\client-go`:    `./third_party/client-go`,
		`..\deps\client-go`:        `../deps/client-go`,
		`.deps\client-go`:          `./.deps/client-go`,
		`D:\My Code\client-go`:     `"D:/My Code/client-go"`,
		`\\server\share\client-go`: `"//server/share/client-go"`,
	} {
		got := folderToken(path, '\\')
		if got != want {
			t.Errorf("%s is written %s, want %s", path, got, want)
		}
		mod(t, head+"replace k8s.io/client-go => "+got)
	}
}
