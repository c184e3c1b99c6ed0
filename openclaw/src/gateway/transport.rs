//! A byte stream to the gateway, with or without TLS, that gives up at a fixed time.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, ClientConnection, DigitallySignedStruct, RootCertStore, SignatureScheme, StreamOwned};

use super::endpoint::{Endpoint, Trust};
use crate::files::{self, MIB};

pub trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

/// A socket whose reads and writes share one deadline, so that a trickle of bytes cannot hold us.
pub struct Timed(TcpStream, Instant);

fn left(deadline: Instant) -> io::Result<Duration> {
    Some(deadline.saturating_duration_since(Instant::now()))
        .filter(|left| !left.is_zero())
        .ok_or(ErrorKind::TimedOut.into())
}

/// Unix reports a socket's timeout as "would block", which the layers above take for "try again".
fn timed_out(error: io::Error) -> io::Error {
    if error.kind() == ErrorKind::WouldBlock { ErrorKind::TimedOut.into() } else { error }
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.set_read_timeout(Some(left(self.1)?))?;
        self.0.read(buffer).map_err(timed_out)
    }
}

impl Write for Timed {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.0.set_write_timeout(Some(left(self.1)?))?;
        self.0.write(buffer).map_err(timed_out)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn connect(endpoint: &Endpoint, deadline: Instant) -> io::Result<Timed> {
    let mut failure = io::Error::from(ErrorKind::AddrNotAvailable);
    let addresses = resolve(endpoint, deadline)?;
    for (address, untried) in addresses.iter().zip((1..=addresses.len() as u32).rev()) {
        match knock(address, left(deadline)? / untried) {
            Ok(socket) => return socket.set_nodelay(true).map(|()| Timed(socket, deadline)),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// Windows takes two seconds to refuse a connection, even on loopback, where silence means the same.
pub fn knock(address: &SocketAddr, patience: Duration) -> io::Result<TcpStream> {
    if cfg!(windows) && address.ip().is_loopback() {
        return TcpStream::connect_timeout(address, Duration::from_millis(50))
            .map_err(|_| ErrorKind::ConnectionRefused.into());
    }
    TcpStream::connect_timeout(address, patience)
}

/// The system's resolver has no deadline of its own, so a name is looked up on a thread.
fn resolve(endpoint: &Endpoint, deadline: Instant) -> io::Result<Vec<SocketAddr>> {
    let url = endpoint.url.clone();
    if url.domain().is_none() {
        return url.socket_addrs(|| None);
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(url.socket_addrs(|| None)));
    receiver.recv_timeout(left(deadline)?).map_err(|_| ErrorKind::TimedOut)?
}

/// Adds TLS where the endpoint has it. The certificate is judged before this returns.
pub fn secure(endpoint: &Endpoint, mut socket: Timed) -> io::Result<Box<dyn Stream>> {
    if endpoint.url.scheme() != "wss" {
        return Ok(Box::new(socket));
    }
    let host = endpoint.url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    let name = ServerName::try_from(host).map_err(io::Error::other)?;
    let mut session = ClientConnection::new(Arc::new(tls_config(&endpoint.trust)?), name).map_err(io::Error::other)?;
    while session.is_handshaking() {
        session.complete_io(&mut socket)?;
    }
    Ok(Box::new(StreamOwned::new(session, socket)))
}

fn tls_config(trust: &Trust) -> io::Result<ClientConfig> {
    #[expect(deprecated, reason = "the other provider needs CMake and a C toolchain of its own on every system")]
    let provider = Arc::new(crypto::ring::default_provider());
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?;
    let fingerprint = match trust {
        Trust::Authorities => {
            let mut roots = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.to_vec() };
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            return Ok(builder.with_root_certificates(roots).with_no_client_auth());
        }
        Trust::Fingerprint(written) => {
            let written = written.to_lowercase().replace("sha256", "").replace("sha-256", "");
            written.chars().filter(char::is_ascii_hexdigit).collect()
        }
        Trust::File(path) => {
            let pem = files::read(path, MIB).map_err(io::Error::other)?;
            fingerprint(&CertificateDer::from_pem_slice(&pem).map_err(io::Error::other)?)
        }
    };
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Pinned { fingerprint, algorithms }))
        .with_no_client_auth())
}

fn fingerprint(certificate: &CertificateDer) -> String {
    digest(&SHA256, certificate).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Accepts one certificate, whoever signed it, from a server that proves to hold its key.
#[derive(Debug)]
struct Pinned {
    fingerprint: String,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        (fingerprint(certificate) == self.fingerprint)
            .then(ServerCertVerified::assertion)
            .ok_or_else(|| rustls::Error::General("the certificate is not the one that the config pins".to_owned()))
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
