uniform float edge;

float falloff(float x) {
    return clamp(pow(x, 2.5), 0.0, 1.0);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 uv = fragCoord / iResolution.xy;
    fragColor = vec4(falloff(uv.x + edge), uv.y, 0.25, 1.0);
}
