"""H.264 as 1080i camcorders write it, with each field in a packet of its own. No encoder at hand does that."""

import re
from fractions import Fraction

import av
import numpy as np

from tests.recorders import numbered

SIDE = 64
UNCOMPRESSED_BLOCK = 25


def _golomb(*values):
    return "".join(f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1) for value in values)


def _aligned(bits):
    return bits + "0" * (-len(bits) % 8)


def _unit(header, bits):
    bits = _aligned(bits + "1")
    payload = int(bits, 2).to_bytes(len(bits) // 8)
    return b"\0\0\0\1" + bytes([header]) + re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", payload)


def _parameter_sets(fps):
    timing = f"00001{1:032b}{2 * fps:032b}10000"
    sequence = f"{77:08b}{0:08b}{30:08b}{_golomb(0, 4, 0, 4, 2)}0{_golomb(SIDE // 16 - 1, SIDE // 32 - 1)}00101{timing}"
    return _unit(0x67, sequence) + _unit(0x68, f"{_golomb(0, 0)}00{_golomb(0, 0, 0)}000{_golomb(0, 0, 0)}000")


def _field(grey, place, bottom):
    """`place` counts the pictures since the last key frame."""
    is_key = not place and not bottom
    bits = f"{_golomb(0, 7, 0)}{place:08b}1{bottom}{_golomb(0) * is_key}{2 * place + bottom:08b}{'0' * (1 + is_key)}1"
    for block in grey[bottom::2].reshape(SIDE // 32, 16, SIDE // 16, 16).swapaxes(1, 2).reshape(-1, 256):
        samples = np.unpackbits(np.r_[block, np.full(128, 128, np.uint8)]) + ord("0")
        bits = _aligned(bits + _golomb(UNCOMPRESSED_BLOCK)) + samples.tobytes().decode()
    return _unit(0x65 if is_key else 0x41, bits)


def record_fields(path, count, fps, stamp_both):
    """Numbered pictures in a transport stream. Some cameras give the second field no timestamp."""
    with av.open(str(path), "w", "mpegts") as container:
        stream = container.add_mux_stream("h264", fps, width=SIDE, height=SIDE)
        for index in range(count):
            grey, place = numbered(index + 1, (SIDE, SIDE))[..., 0], index % 12
            top, bottom = (_unit(0x09, "000") + _field(grey, place, parity) for parity in (0, 1))
            top = top if place else top[:6] + _parameter_sets(fps) + top[6:]
            for parity, content in enumerate([top, bottom] if stamp_both else [top + bottom]):
                packet = av.Packet(content)
                packet.stream, packet.time_base = stream, Fraction(1, 2 * fps)
                packet.pts = packet.dts = 2 * index + parity
                container.mux(packet)
    return path
