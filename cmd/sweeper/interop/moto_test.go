//go:build interop

package interop

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/stretchr/testify/require"
)

// motoAccount is where moto puts any key that it did not issue.
const motoAccount = "123456789012"

// The reads that moto lacks, by protocol. They are named one by one, so that a new gap shows.
var (
	missingQueryReads = []string{
		"DescribeInstanceConnectEndpoints", "DescribeLocalGatewayRouteTableVpcAssociations",
		"DescribeSecurityGroupReferences", "DescribeSecurityGroupVpcAssociations",
		"DescribeVpcEndpointServiceConfigurations", // It answers, but with the wrong root element.
	}
	missingCBORReads = []string{"DescribeFleets", "DescribeStacks", "GetResources"}
)

// motoTarget is a region of the moto that `make interop` started. Tests keep apart by each taking their own.
func motoTarget(t *testing.T, region string) target {
	moto, err := url.Parse(os.Getenv("SWEEPER_TEST_MOTO"))
	require.NoError(t, err)
	require.True(t, net.ParseIP(moto.Hostname()).IsLoopback(), "SWEEPER_TEST_MOTO must be moto's loopback URL: run make interop")
	proxy := httptest.NewServer(answerMissingReads(httputil.NewSingleHostReverseProxy(moto)))
	t.Cleanup(proxy.Close)

	return target{
		account: motoAccount,
		config:  aws.Config{Region: region, BaseEndpoint: &proxy.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")},
		env: []string{
			"HOME=" + t.TempDir(), "AWS_ENDPOINT_URL=" + proxy.URL, "AWS_REGION=" + region,
			"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
		},
	}
}

// answerMissingReads gives an empty answer to the reads that moto lacks, and passes on everything else.
func answerMissingReads(moto http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		form, _ := url.ParseQuery(string(body)) // Other protocols have no form, and so no Action.
		if form.Get("Action") == "DescribeVpcEndpoints" && form.Get("Filter.1.Name") == "vpc-endpoint-id" {
			// moto lacks this filter, and an empty answer would claim that the endpoints are gone.
			body = []byte(strings.NewReplacer("Filter.1.Name=vpc-endpoint-id&", "", "Filter.1.Value.", "VpcEndpointId.").Replace(form.Encode()))
		}
		r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))

		switch protocol := r.Header.Get("Smithy-Protocol"); {
		case slices.Contains(missingQueryReads, form.Get("Action")):
			fmt.Fprintf(w, "<%sResponse></%[1]sResponse>", form.Get("Action"))
		case protocol == "rpc-v2-cbor" && slices.Contains(missingCBORReads, path.Base(r.URL.Path)):
			const emptyMap = "\xa0"
			w.Header().Set("Smithy-Protocol", protocol)
			w.Header().Set("Content-Type", "application/cbor")
			fmt.Fprint(w, emptyMap)
		default:
			moto.ServeHTTP(w, r)
		}
	}
}
