//go:build interop

package interop

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// startCluster runs a Kubernetes control plane on loopback, and returns a shell whose kubectl reaches it.
// It has no nodes, so pods are created and never run.
func startCluster(t *testing.T) shell {
	sh := shell{dir: t.TempDir()}
	sh.env = []string{"HOME=" + sh.dir, "KUBECONFIG=kubeconfig"}
	etcd, peer, port, token := loopbackURL("http", freePort(t)), loopbackURL("http", freePort(t)), freePort(t), rand.Text()

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	sh.write(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	sh.write(t, "tokens.csv", token+",admin,admin,system:masters\n")
	sh.write(t, "kubeconfig", fmt.Sprintf(`
clusters: [{name: test, cluster: {server: %q, certificate-authority: certs/apiserver.crt}}]
users: [{name: test, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: sweeper}}]
current-context: test`, loopbackURL("https", port), token))

	sh.serve(t, "etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	sh.serve(t, "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir=certs", "--token-auth-file=tokens.csv",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port), "--endpoint-reconciler-type=none",
		"--service-account-issuer=test", "--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem")
	require.Eventually(t, func() bool { return sh.command(t, "kubectl", "get", "--raw=/readyz").Run() == nil }, 3*time.Minute, time.Second)
	sh.serve(t, "kube-controller-manager", "--kubeconfig=kubeconfig", "--controllers=job", "--leader-elect=false", "--secure-port=0")
	return sh
}

// serve runs a server until the test ends, and shows the end of its log if the test failed.
func (s shell) serve(t *testing.T, name string, args ...string) {
	var log bytes.Buffer
	cmd := s.command(t, name, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait() // The test's context has killed it.
		if t.Failed() {
			t.Logf("%s:\n%s", name, log.Bytes()[max(0, log.Len()-2000):])
		}
	})
}

func freePort(t *testing.T) int {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func loopbackURL(scheme string, port int) string {
	return fmt.Sprintf("%s://127.0.0.1:%d", scheme, port)
}
