//go:build interop

package interop

import (
	"debug/elf"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGoInstallRunsTheDemo(t *testing.T) {
	t.Parallel()
	requireDemo(t, installed)
}

func TestPackages(t *testing.T) {
	t.Parallel()
	dist := shell{dir: t.TempDir()}
	shell{dir: checkout}.run(t, "make", "package", "VERSION=1.2.3", "ARCH="+runtime.GOARCH, "DIST="+dist.dir)
	built := func(pattern string) string {
		found, err := filepath.Glob(filepath.Join(dist.dir, pattern))
		require.NoError(t, err)
		require.Len(t, found, 1, pattern)
		return found[0]
	}
	deb, rpm, tarball := built("*.deb"), built("*.rpm"), built("*.tar.gz")

	t.Run("contents", func(t *testing.T) {
		for _, listing := range []string{dist.run(t, "dpkg-deb", "--contents", deb), dist.run(t, "rpm", "-qplv", rpm)} {
			require.Regexp(t, `-rwxr-xr-x .*root[/ ]+root .*/usr/bin/sweeper\n`, listing)
			require.Regexp(t, `-rw-r----- .*root[/ ]+sweeper .*/etc/sweeper/sweeper.yaml\n`, listing)
			require.Regexp(t, `drwx------ .*sweeper[/ ]+sweeper .*/var/lib/sweeper/?\n`, listing)
			for _, name := range []string{
				"system/sweeper.service", "system/sweeper-once.service", "system/sweeper-once.timer",
				"bash-completion/completions/sweeper", "/_sweeper", "/sweeper.fish",
				"sweeper/docs/install.md", "sweeper/deploy/cloudformation/role.yaml",
			} {
				require.Contains(t, listing, name+"\n")
			}
		}
	})

	t.Run("upgrades keep the config", func(t *testing.T) {
		require.Equal(t, "/etc/sweeper/sweeper.yaml\n", dist.run(t, "dpkg-deb", "--info", deb, "conffiles"))
		require.Contains(t, dist.run(t, "rpm", "-qp", "--queryformat", `[%{FILEFLAGS:fflags} %{FILENAMES}\n]`, rpm), "cn /etc/sweeper/sweeper.yaml\n")
	})

	t.Run("unpacked deb", func(t *testing.T) {
		dist.run(t, "dpkg-deb", "--extract", deb, "root")
		binary := built("root/usr/bin/sweeper")
		program, err := elf.Open(binary)
		require.NoError(t, err)
		defer program.Close()
		require.Nil(t, program.Section(".interp"), "it is not static")

		require.Contains(t, dist.run(t, binary, "validate", "--config", "root/etc/sweeper/sweeper.yaml"), "only reports")
		requireDemo(t, binary)
	})

	t.Run("unpacked tarball", func(t *testing.T) {
		dist.run(t, "tar", "-xzf", tarball)
		require.Contains(t, dist.run(t, built("sweeper_1.2.3_*/sweeper"), "version"), "1.2.3")
	})
}

// requireDemo runs the demo away from the checkout, with no credentials.
func requireDemo(t *testing.T, binary string) {
	home := t.TempDir()
	output := shell{dir: home, env: []string{"HOME=" + home, "AWS_EC2_METADATA_DISABLED=true"}}.run(t, binary, "demo")
	require.Regexp(t, `(?i)deleted`, output)
}
