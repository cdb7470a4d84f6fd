import static java.nio.charset.StandardCharsets.US_ASCII;

import org.rapidoid.buffer.Buf;
import org.rapidoid.env.Env;
import org.rapidoid.http.AbstractHttpServer;
import org.rapidoid.http.HttpStatus;
import org.rapidoid.http.HttpUtils;
import org.rapidoid.net.TCP;
import org.rapidoid.net.abstracts.Channel;
import org.rapidoid.net.impl.RapidoidHelper;

/** Usage: Server ADDRESS PORT WORKERS, where 0 workers means one for each CPU. */
public final class Server extends AbstractHttpServer {
    private static final String GREETING = "Hello, World!";
    private static final byte[] GREETING_BYTES = GREETING.getBytes(US_ASCII);
    private static final byte[] PLAINTEXT = "/plaintext".getBytes(US_ASCII);
    private static final byte[] JSON = "/json".getBytes(US_ASCII);

    public static final class Greeting {
        public final String message;

        Greeting(String message) {
            this.message = message;
        }
    }

    @Override
    protected HttpStatus handle(Channel channel, Buf buffer, RapidoidHelper request) {
        boolean keepAlive = request.isKeepAlive.value;
        if (request.isGet.value && matches(buffer, request.path, PLAINTEXT)) {
            return plain(channel, keepAlive, GREETING_BYTES);
        }
        if (request.isGet.value && matches(buffer, request.path, JSON)) {
            return serializeToJson(HttpUtils.noReq(), channel, keepAlive, new Greeting(GREETING));
        }
        return HttpStatus.NOT_FOUND;
    }

    public static void main(String[] args) {
        Env.setArgs("mode=production");
        int workers = Integer.parseInt(args[2]);
        TCP.server()
                .protocol(new Server())
                .address(args[0])
                .port(Integer.parseInt(args[1]))
                .workers(workers > 0 ? workers : Runtime.getRuntime().availableProcessors())
                // A batch of requests longer than this stalls for good, with no error. The default is 10.
                .maxPipeline(1024)
                .bufSizeKB(16)
                .noDelay(true)
                .syncBufs(false)
                .build()
                .start();
    }
}
