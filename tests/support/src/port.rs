//! Ports for servers that cannot be handed a socket.

use std::net::{TcpListener, TcpStream};

/// A port on loopback that nothing listens on, and that no other test is given.
///
/// The listening side closes a connection first, which leaves the port in `TIME_WAIT`. For a minute
/// Linux then gives it to nobody who asks for any port, while a server may still bind it by number.
pub fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let _client = TcpStream::connect(address).unwrap();
    drop(listener.accept().unwrap());
    address.port()
}
